name: ahp
