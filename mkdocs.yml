site_name: manifill
theme:
  name: material
  font: false
  features: [content.code.copy]
nav:
  - Getting started: index.md
  - Choosing a method: methods.md
  - Tables and files: tables.md
  - Rules between columns: rules.md
  - Evaluating without leakage: evaluating.md
  - Coming from SMOTE: smote.md
  - Working with spectra: spectra.md
  - Scale: scale.md
  - Benchmarks: benchmarks.md
  - The papers: papers.md
  - API: api.md
  - Architecture: architecture.md
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            show_root_heading: true
            show_source: false
            show_bases: false
            heading_level: 3
