"""What the descriptions of the frameworks assume, put to the real ones on made-up data.

Each test is skipped unless its framework is installed: none of them is in the `dev` extra.
"""

import inspect

import pytest

pytestmark = pytest.mark.filterwarnings("ignore")


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def tf():
    return pytest.importorskip("tensorflow")


def test_random_split_repeats_only_from_the_same_place_in_a_stream(torch):
    def held_out(**options):
        return set(torch.utils.data.random_split(range(100), [80, 20], **options)[1])

    assert held_out() != held_out()
    assert held_out(generator=torch.Generator()) == held_out(generator=torch.Generator())
    shared = torch.Generator().manual_seed(1)
    first = held_out(generator=shared)
    assert first != held_out(generator=shared)
    torch.manual_seed(1)
    assert first == held_out()


def test_subsets_and_samplers(torch):
    data = torch.utils.data
    assert len(data.random_split(range(10), [8, 2])[0].dataset) == 10
    assert list(data.SequentialSampler([7, 8, 9])) == [0, 1, 2]
    assert sorted(data.RandomSampler([7, 8, 9])) == [0, 1, 2]
    assert sorted(data.SubsetRandomSampler([7, 8, 9])) == [7, 8, 9]
    assert parameters(data.DataLoader)[2:5] == ["shuffle", "sampler", "batch_sampler"]


def test_lightning_sets_up_again_for_each_stage(torch):
    lightning = pytest.importorskip("lightning")
    data, drawn = torch.utils.data, {}

    class Module(lightning.LightningDataModule):
        def setup(self, stage):
            self.sides = data.random_split(torch.arange(100.0), [80, 20])
            drawn[stage] = set(self.sides[1].indices)

        def train_dataloader(self):
            return data.DataLoader(self.sides[0], batch_size=80)

        def val_dataloader(self):
            raise AssertionError("read without a validation_step")

        def test_dataloader(self):
            return data.DataLoader(self.sides[1], batch_size=20)

    class Net(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(torch.ones(1))

        def training_step(self, batch):
            return (self.weight * batch).sum()

        test_step = training_step

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=0.0)

    trainer = lightning.Trainer(max_epochs=1, barebones=True)
    trainer.fit(Net(), module := Module())
    trainer.test(trainer.lightning_module, module)
    assert drawn["fit"] != drawn["test"]
    assert parameters(trainer.fit)[1:4] == ["train_dataloaders", "val_dataloaders", "datamodule"]


@pytest.mark.parametrize("again", [True, False])
def test_take_and_skip_overlap_after_a_reshuffle_even_with_a_seed(tf, again):
    rows = tf.data.Dataset.range(100).shuffle(100, seed=1, reshuffle_each_iteration=again)
    taken, skipped = (set(part.as_numpy_iterator()) for part in (rows.take(80), rows.skip(80)))
    assert bool(taken & skipped) is again


@pytest.fixture
def pictures(tmp_path):
    """Each picture is one pixel, whose value is its number."""
    image = pytest.importorskip("PIL.Image")
    for number in range(200):
        (folder := tmp_path / "ab"[number % 2]).mkdir(exist_ok=True)
        image.new("L", (1, 1), number).save(folder / f"{number:03}.png")
    return str(tmp_path)


def test_directory_subsets_are_apart_only_if_shuffled_alike(tf, pictures):
    def read(**options):
        load = tf.keras.utils.image_dataset_from_directory
        return load(pictures, image_size=(1, 1), batch_size=10, **options)

    def numbers(dataset):
        return {int(pixel) for batch, _ in dataset for pixel in batch[:, 0, 0, 0]}

    def subset(name, share=0.2, **options):
        return numbers(read(validation_split=share, subset=name, **options))

    training = subset("training", seed=1)
    assert not training & subset("validation", seed=1)
    assert training & subset("validation", seed=2)
    assert training & subset("validation", seed=1, shuffle=False)
    assert training & subset("validation", 0.3, seed=1)
    assert not training & subset("validation", 0.1, seed=1)
    whole = read(seed=1)
    assert numbers(whole.take(15)) & numbers(whole.skip(15))
    validation = read(validation_split=0.5, subset="both", seed=1)[1]
    assert not numbers(validation.take(5)) & numbers(validation.skip(5))


@pytest.mark.parametrize(("kind", "position"), [("image", 7), ("text", 6), ("audio", 8)])
def test_where_the_directory_loaders_take_their_options(tf, kind, position):
    names = parameters(getattr(tf.keras.utils, f"{kind}_dataset_from_directory"))
    assert names[position : position + 4] == ["shuffle", "seed", "validation_split", "subset"]


def test_a_generators_subsets_ignore_the_seed(tf, pictures):
    def files(share, **options):
        generator = tf.keras.preprocessing.image.ImageDataGenerator(validation_split=share)
        return set(generator.flow_from_directory(pictures, **options).filenames)

    validation = files(0.2, subset="validation", seed=2, shuffle=False)
    assert not validation & files(0.2, subset="training", seed=1)
    assert validation & files(0.1, subset="training")
    assert validation <= files(0.2) == files(0, subset="training")


def test_hugging_face_splits():
    rows = pytest.importorskip("datasets").Dataset.from_dict({"n": list(range(100))})

    def held_out(**options):
        return set(rows.train_test_split(0.2, **options)["test"]["n"])

    assert held_out() != held_out()
    assert held_out(seed=1) == held_out(seed=1) != held_out(seed=2)
    assert list(rows.shuffle(1).select(range(9))["n"]) == list(rows.shuffle(1).take(9)["n"])
    assert parameters(rows.train_test_split)[2:5] == ["shuffle", "stratify_by_column", "seed"]


def test_hugging_face_trainer_evaluates_only_when_asked(tmp_path):
    transformers = pytest.importorskip("transformers")
    assert transformers.TrainingArguments(str(tmp_path)).eval_strategy == "no"
    assert parameters(transformers.Trainer)[3:5] == ["train_dataset", "eval_dataset"]


def test_darts_sides_are_apart_and_a_scaler_learns():
    darts = pytest.importorskip("darts")
    scaler = pytest.importorskip("darts.dataprocessing.transformers").Scaler()
    series = darts.TimeSeries.from_values(pytest.importorskip("numpy").arange(10.0))
    assert [len(side) for side in series.split_after(6)] == [7, 3]
    assert [len(side) for side in series.split_before(6)] == [6, 4]
    assert (len(series.drop_after(6)), len(series.drop_before(6))) == (6, 3)
    assert scaler.fit(series[:5]).transform(series).values().max() > 1


def test_a_forecast_has_a_column_for_each_model():
    statsforecast, pandas = map(pytest.importorskip, ("statsforecast", "pandas"))
    models = pytest.importorskip("statsforecast.models")
    frame = pandas.DataFrame({"unique_id": 1, "ds": range(9), "y": range(9)})
    forecaster = statsforecast.StatsForecast([models.Naive()], freq=1)
    assert list(forecaster.forecast(2, frame)) == ["unique_id", "ds", "Naive"]


def test_which_spark_stages_learn():
    feature, ml = map(pytest.importorskip, ("pyspark.ml.feature", "pyspark.ml"))
    from leaklint.libraries.frameworks.spark_ml import LEARNING

    classes = [(name, getattr(feature, name)) for name in feature.__all__]
    estimators = {name for name, kind in classes if issubclass(kind, ml.Estimator)}
    assert estimators - set(LEARNING) == {"BucketedRandomProjectionLSH", "MinHashLSH", "RFormula"}


def test_spark_splits_and_fits():
    sql, feature = map(pytest.importorskip, ("pyspark.sql", "pyspark.ml.feature"))
    builder = sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as spark:
        frame = spark.range(100)

        def held_out(seed):
            return {row.id for row in frame.randomSplit([0.8, 0.2], seed)[1].collect()}

        assert held_out(1) == held_out(1) != held_out(2)
        imputer = feature.Imputer(inputCol="id", outputCol="filled")
        assert imputer.fit(frame).transform(frame).columns == ["id", "filled"]
        assert not hasattr(imputer, "transform")


def test_torchvision_views_of_one_folder_hold_the_same_files(torch, pictures):
    datasets = pytest.importorskip("torchvision.datasets")
    from leaklint.libraries.frameworks.torch_data import WITH_TRAIN_FLAG

    plain, varied = datasets.ImageFolder(pictures), datasets.ImageFolder(pictures, str)
    assert plain.samples == varied.samples
    assert len(plain + varied) == 400
    for name in WITH_TRAIN_FLAG:
        flag = list(inspect.signature(getattr(datasets, name)).parameters.values())[1]
        assert (flag.name, flag.default) == ("train", True)


def test_wrappers_of_a_loop_hand_back_what_they_are_given_in_order(torch):
    accelerator = pytest.importorskip("accelerate").Accelerator(cpu=True)
    given = torch.nn.Linear(1, 1)
    net, loader = accelerator.prepare(given, torch.utils.data.DataLoader(range(9)))
    accelerator.backward(net(torch.ones(1)).sum())
    assert given.weight.grad is not None
    assert [int(number) for number in loader] == list(range(9))


def test_a_data_module_from_data_sets():
    module = pytest.importorskip("lightning").LightningDataModule
    sides = ["train", "val", "test", "predict"]
    assert parameters(module.from_datasets)[:4] == [f"{side}_dataset" for side in sides]


def test_interleaving_repeats_rows_only_if_all_sources_are_to_be_exhausted():
    datasets = pytest.importorskip("datasets")
    sources = [datasets.Dataset.from_dict({"n": n}) for n in ([0, 1, 2, 3], [8, 9])]
    assert parameters(datasets.interleave_datasets)[5] == "stopping_strategy"
    assert sorted(datasets.interleave_datasets(sources)["n"]) == [0, 1, 8, 9]
    longer = datasets.interleave_datasets(sources, stopping_strategy="all_exhausted")
    assert sorted(longer["n"]) == [0, 1, 2, 3, 8, 8, 9, 9]


def test_windows_lie_between_their_indices(tf):
    make = tf.keras.utils.timeseries_dataset_from_array
    assert parameters(make)[8:10] == ["start_index", "end_index"]
    windows = make(list(range(20)), None, 3, start_index=5, end_index=12)
    assert {int(n) for batch in windows for n in tf.reshape(batch, [-1])} <= set(range(5, 12))


def test_a_featurewise_generator_learns(tf):
    numpy, images = pytest.importorskip("numpy"), tf.keras.preprocessing.image
    generator = images.ImageDataGenerator(featurewise_center=True)
    generator.fit(numpy.full((4, 1, 1, 1), 3.0))
    assert next(generator.flow(numpy.zeros((1, 1, 1, 1)))).item() == -3


def test_a_darts_backtest_retrains_unless_told_not_to():
    darts, numpy = map(pytest.importorskip, ("darts", "numpy"))
    model = pytest.importorskip("darts.models").LinearRegressionModel(lags=2)
    series = darts.TimeSeries.from_values(numpy.random.default_rng(0).random(30))
    before = model.historical_forecasts(series, start=25).values()
    model.fit(series)
    assert (model.historical_forecasts(series, start=25).values() == before).all()
    assert (model.historical_forecasts(series, start=25, retrain=False).values() != before).all()
    assert parameters(darts.TimeSeries.from_group_dataframe)[3] == "value_cols"
