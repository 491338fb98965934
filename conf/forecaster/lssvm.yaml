name: lssvm
