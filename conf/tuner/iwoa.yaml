name: iwoa
