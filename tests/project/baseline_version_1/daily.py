from shop.pipeline import run

print(run("daily.csv", gaps="fill"))
