name: iwoa_printed
