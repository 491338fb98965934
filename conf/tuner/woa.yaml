name: woa
