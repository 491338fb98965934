site_name: joulecast
use_directory_urls: false
strict: true
validation: {anchors: warn, omitted_files: warn, unrecognized_links: warn}
theme:
  name: material
  font: false  # the site makes no outside requests
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]
extra_css: [site.css]
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences, toc: {permalink: true}]
nav:
  - README.md
  - Guide:
      - guide/app.md
      - guide/own-file.md
      - guide/coal-exit.md
      - guide/electrification.md
      - guide/target.md
      - guide/security-index.md
      - guide/months.md
      - guide/sweep.md
      - guide/own-model.md
  - Reference:
      - reference/study.md
      - reference/commands.md
      - reference/models.md
      - reference/data.md
      - reference/results.md
      - reference/python.md
      - reference/plugins.md
      - reference/tracking.md
  - Methods:
      - methods/forecasts.md
      - methods/system.md
      - methods/security-index.md
      - methods/months.md
      - methods/comparing.md
  - benchmarks.md
  - replication.md
  - architecture.md
