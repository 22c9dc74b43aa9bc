from shop.pipeline import run

print(run("weekly.csv", gaps="fill"))
