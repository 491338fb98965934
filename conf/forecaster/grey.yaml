name: grey
