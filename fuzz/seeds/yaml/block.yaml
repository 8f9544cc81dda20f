a:
- 1
- - x: 'it''s'
    y: "a\tb\
      c"
-
  ? k
  : v # note
b: |+
  one

c: >2-
   two
  three
d: plain
  text
