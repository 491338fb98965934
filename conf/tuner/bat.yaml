name: bat
