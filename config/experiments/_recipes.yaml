# The recipes for people's own pictures.
recipes: {default: default, fast: fast}
claims:
  - {says: default beats fast, better: default, than: fast}
