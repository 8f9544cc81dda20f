a: &a
  b:
    c: 1
    d: |
      e
f:
  <<: *a
