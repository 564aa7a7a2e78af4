site_name: seqframe
site_description: A plugin-based framework for sequential pattern mining

theme:
  name: readthedocs
  highlightjs: false

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            # Shared keywords reach a function's signature and docstring when it is imported.
            force_inspection: true
            docstring_style: numpy
            heading_level: 4
            show_root_heading: true
            show_source: false
            show_bases: false
            filters: ["!^_"]

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

nav:
  - index.md
  - Tutorials:
      - tutorials/pathways.md
      - tutorials/shopping.md
      - tutorials/failures.md
  - Five questions:
      - summaries.md
      - chance.md
      - contrasts.md
      - rules.md
      - steps.md
  - Mining:
      - reading.md
      - preparing.md
      - mining.md
      - counting.md
      - conditions.md
      - constraints.md
      - taxonomies.md
      - condensing.md
      - measures.md
      - results.md
      - analysis.md
      - limits.md
      - clusters.md
  - Algorithms:
      - algorithms/prefixspan.md
      - algorithms/gsp.md
      - algorithms/spade.md
      - algorithms/camls.md
      - comparing.md
      - camls-study.md
      - performance.md
  - Extending:
      - composing.md
      - plugins/tutorial.md
      - plugins/measures.md
      - plugins/hooks.md
      - plugins/testing.md
      - architecture.md
  - reference.md
