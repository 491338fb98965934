name: combination
