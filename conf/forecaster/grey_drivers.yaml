name: grey_drivers
