# China's energy consumption and its candidate drivers. Sources: src/joulecast/data/examples/SOURCES.md
name: china_energy
example: china_energy.csv
entity: China
series:
  energy_consumption: {unit: 10^4 tce}
  gdp: {unit: 10^8 yuan}
  gdp_real: {unit: 10^8 yuan at 2020 prices}
  household_consumption: {unit: yuan per head}
  trade: {unit: 10^8 yuan}
  coal_share: {unit: "%", between: [0, 100]}
  population: {unit: 10^4 people}
  industry_share: {unit: "%", between: [0, 100]}
  urbanization: {unit: "%", between: [0, 100]}
  co2: {unit: Mt}
derived:
  intensity: {formula: energy_consumption / gdp_real, unit: tce per 10^4 yuan at 2020 prices}
  intensity_current: {formula: energy_consumption / gdp, unit: tce per 10^4 yuan}
  co2_per_head: {formula: 100 * co2 / population, unit: t per head}

# An illustration, so that any index option runs on these data. Neither paper uses these indicators.
indicators:
  coal_share: {better: lower}
  intensity: {better: lower}
  co2_per_head: {better: lower}
