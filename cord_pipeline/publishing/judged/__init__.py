"""The folder of a comparison without labels: both rounds' answers, the seed and the rulings."""
