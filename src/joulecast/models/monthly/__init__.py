"""Point forecasts by month or quarter. Their panels count periods, as core/periods.py describes."""
