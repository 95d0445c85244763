- insert:
    - id: context-steady
      name: dsh-context-steady
