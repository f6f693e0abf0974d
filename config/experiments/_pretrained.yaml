# The recipes for people's own pictures that run a pretrained network.
recipes: {default: default, pretrained: pretrained}
