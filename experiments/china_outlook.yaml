# China's energy consumption from the latest data to 2030, by joulecast's default driver model.
title: China's energy outlook to 2030, under joulecast's own assumptions
data: china_energy

target: energy_consumption
drivers: [gdp_real, population, urbanization, industry_share]
horizon: 2030

# These growth rates are our own illustration, not official figures.
scenarios:
  low_growth: {gdp_real: {growth: 3%, give_or_take: 0.5%}}
  high_growth: {gdp_real: {growth: 5.5%, give_or_take: 0.5%}}

policy_targets:
  # The national energy strategy for 2016-2030 sets 6.0 billion tce; the IWOA paper quotes 7.5.
  - {name: Cap of 6.0 billion tce, series: energy_consumption, at_most: 600000, unit: 10^4 tce, in: 2030}
  - {name: Cap of 7.5 billion tce, series: energy_consumption, at_most: 750000, unit: 10^4 tce, in: 2030}
  # Ours: the 14th Five-Year Plan's cut, over ten years instead of five, on all energy at constant prices.
  - {name: Intensity down 13.5% by 2030, series: intensity, falls_by: 13.5%, from: 2020, in: 2030}
