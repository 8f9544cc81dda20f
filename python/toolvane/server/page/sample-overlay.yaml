overlay: 1.0.0
info:
  title: Mend the lending library
  version: "1.0"
actions:
  - target: $.paths['/books'].get.parameters[0].descripton
    remove: true
  - target: $.paths['/books'].get.parameters[0]
    update:
      description: A part of the author's name.
      required: true
  - target: $.paths['/books/{isbn}/loans'].post.parameters[0]
    update:
      required: true
