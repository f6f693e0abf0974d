# The recipes for people's own pictures that need no weights.
recipes: {classic: classic, fast: fast}
claims:
  - {says: classic beats fast, better: classic, than: fast}
