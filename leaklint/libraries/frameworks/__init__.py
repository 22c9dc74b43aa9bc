"""Libraries that train in their own way: boosting, statsmodels, and deep learning."""
