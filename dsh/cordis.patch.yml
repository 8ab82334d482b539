# The row's options are described in docs/tools.md.
- insert:
    - id: refdesk
      name: refdesk
