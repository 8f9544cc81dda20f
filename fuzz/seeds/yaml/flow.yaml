%YAML 1.2
%TAG !y! tag:yaml.org,2002:
--- &m {a: [1, b: 2, ? c], "d":!y!int '3',
  e: &e {f}, <<: *e}
...
