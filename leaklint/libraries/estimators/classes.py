"""What each library class is, by its class name. Adding a class is adding a name here."""

from __future__ import annotations

from leaklint.domain.experiments import Family
from leaklint.domain.steps import Kind
from leaklint.libraries.handlers import named

LEARNING: dict[str, Kind] = {
    **named(
        """StandardScaler MinMaxScaler RobustScaler MaxAbsScaler PowerTransformer KernelCenterer
        QuantileTransformer Normalization BoxCoxTransformer YeoJohnsonTransformer
        MeanNormalizationScaler LogCpTransformer CyclicalFeatures""",
        Kind.SCALE,
    ),
    **named(
        """SimpleImputer Imputer KNNImputer IterativeImputer MeanMedianImputer EndTailImputer
        RandomSampleImputer CategoricalImputer""",
        Kind.IMPUTE,
    ),
    **named(
        """PCA IncrementalPCA KernelPCA SparsePCA MiniBatchSparsePCA TruncatedSVD FastICA NMF
        MiniBatchNMF FactorAnalysis LatentDirichletAllocation DictionaryLearning TSNE UMAP Isomap
        MiniBatchDictionaryLearning LocallyLinearEmbedding MDS ClassicalMDS SpectralEmbedding
        FeatureAgglomeration Nystroem BernoulliRBM RandomTreesEmbedding KNeighborsTransformer
        RadiusNeighborsTransformer""",
        Kind.PROJECT,
    ),
    **named(
        """CountVectorizer TfidfVectorizer TfidfTransformer Tokenizer TextVectorization
        TokenIdVectorizer""",
        Kind.VOCABULARY,
    ),
    **named(
        """KBinsDiscretizer SplineTransformer Discretization EqualFrequencyDiscretiser
        EqualWidthDiscretiser GeometricWidthDiscretiser""",
        Kind.BINS,
    ),
    **named("Winsorizer OutlierTrimmer IQROutlierDetector ValueClipper", Kind.BOUNDS),
    **named("CountEncoder CountFrequencyEncoder FrequencyEncoder RareLabelEncoder", Kind.FREQUENCY),
    **named(
        """VarianceThreshold DropConstantFeatures DropCorrelatedFeatures DropDuplicateFeatures
        SmartCorrelatedSelection DropHighPSIFeatures MissingIndicator AddMissingIndicator""",
        Kind.FILTER,
    ),
    **named(
        """SelectKBest SelectPercentile SelectFpr SelectFdr SelectFwe GenericUnivariateSelect
        SelectFromModel RFE RFECV SequentialFeatureSelector ExhaustiveFeatureSelector BorutaPy
        NeighborhoodComponentsAnalysis PLSSVD MDLDiscretizer DecisionTreeDiscretiser MRMR
        SelectByShuffling SelectBySingleFeaturePerformance SelectByTargetMeanPerformance
        SelectByInformationValue RecursiveFeatureElimination RecursiveFeatureAddition
        ProbeFeatureSelection DecisionTreeFeatures""",
        Kind.SELECT,
    ),
    **named(
        """TargetEncoder JamesSteinEncoder MEstimateEncoder CatBoostEncoder LeaveOneOutEncoder
        WOEEncoder WoEEncoder GLMMEncoder QuantileEncoder SummaryEncoder MeanEncoder PRatioEncoder
        DecisionTreeEncoder MeanTargetEncoder SmoothedTargetEncoder WeightOfEvidenceEncoder
        ProbabilityRatioEncoder EmbeddingEncoder CountTargetEncoder""",
        Kind.TARGET,
    ),
    **named(
        """OneHotEncoder DictVectorizer BinaryEncoder BaseNEncoder GrayEncoder HelmertEncoder
        SumEncoder BackwardDifferenceEncoder PolynomialEncoder RankHotEncoder StringLookup
        IntegerLookup StringSimilarityEncoder MultiHotEncoder""",
        Kind.ONE_HOT,
    ),
    "OrdinalEncoder": Kind.ORDINAL,
    **named("LabelEncoder LabelBinarizer MultiLabelBinarizer MatchCategories", Kind.CODES),
    **named(
        """SMOTE SMOTENC SMOTEN ADASYN BorderlineSMOTE KMeansSMOTE SVMSMOTE RandomOverSampler
        SMOTEENN SMOTETomek""",
        Kind.RESAMPLE,
    ),
}

STATELESS = frozenset(
    """Normalizer Binarizer PolynomialFeatures HashingVectorizer FeatureHasher HashingEncoder
    FunctionTransformer AdditiveChi2Sampler SkewedChi2Sampler RBFSampler PolynomialCountSketch
    GaussianRandomProjection SparseRandomProjection SparseCoder PatchExtractor MatchVariables
    Log1pTransformer LogTransformer ReciprocalTransformer ArcsinTransformer DropFeatures
    ArbitraryNumberImputer ArbitraryDiscretiser ArbitraryOutlierCapper ArcSinhTransformer
    DropMissingData MathFeatures RelativeFeatures CyclicalFeatures DatetimeFeatures LagFeatures
    WindowFeatures ExpandingWindowFeatures Rescaling DatetimeSubtraction
    DatetimeOrdinal GeoDistanceFeatures TextFeatures""".split()  # noqa: SIM905
)

ROW_BY_ROW = (
    "chemotools.scale.MinMaxScaler",
    "chemotools.scale.NormScaler",
    "chemotools.scale.PointScaler",
    "mne.decoding.Vectorizer",
    "pyts.preprocessing.",
    "tslearn.preprocessing.",
)
"""How the names start of classes that sound as if they learn, but treat each row by itself."""

# They only leave rows out, so no held-out row gets a twin among the training rows.
UNDERSAMPLERS = frozenset(
    """RandomUnderSampler NearMiss TomekLinks ClusterCentroids EditedNearestNeighbours AllKNN
    RepeatedEditedNearestNeighbours CondensedNearestNeighbour OneSidedSelection FunctionSampler
    NeighbourhoodCleaningRule InstanceHardnessThreshold""".split()  # noqa: SIM905
)

MODELS: dict[str, Family] = {
    **named(
        """LinearRegression LogisticRegression LogisticRegressionCV Ridge RidgeCV RidgeClassifier
        RidgeClassifierCV Lasso LassoCV LassoLars LassoLarsCV LassoLarsIC Lars LarsCV ElasticNet
        ElasticNetCV MultiTaskLasso MultiTaskLassoCV MultiTaskElasticNet MultiTaskElasticNetCV
        BayesianRidge ARDRegression SGDClassifier SGDRegressor Perceptron HuberRegressor
        PassiveAggressiveClassifier PassiveAggressiveRegressor OrthogonalMatchingPursuit
        OrthogonalMatchingPursuitCV PoissonRegressor GammaRegressor TweedieRegressor
        QuantileRegressor TheilSenRegressor LinearDiscriminantAnalysis PLSRegression PLSCanonical
        CCA SGDOneClassSVM""",
        "linear",
    ),
    **named(
        """KNeighborsClassifier KNeighborsRegressor RadiusNeighborsClassifier NearestCentroid
        RadiusNeighborsRegressor NearestNeighbors SVC SVR NuSVC NuSVR LinearSVC LinearSVR
        OneClassSVM KMeans MiniBatchKMeans BisectingKMeans DBSCAN HDBSCAN OPTICS MeanShift
        AgglomerativeClustering LocalOutlierFactor KernelRidge""",
        "distance",
    ),
    **named(
        """GaussianNB MultinomialNB BernoulliNB ComplementNB CategoricalNB IsolationForest
        QuadraticDiscriminantAnalysis GaussianMixture BayesianGaussianMixture IsotonicRegression
        LabelPropagation LabelSpreading AffinityPropagation Birch SpectralClustering KernelDensity
        SpectralBiclustering SpectralCoclustering EllipticEnvelope EmpiricalCovariance LedoitWolf
        GraphicalLasso GraphicalLassoCV MinCovDet OAS ShrunkCovariance ClassifierChain
        RegressorChain CalibratedClassifierCV TunedThresholdClassifierCV CatBoost XGBRanker
        LGBMRanker ValueDifferenceMetric""",
        "other",
    ),
}

SEMI_SUPERVISED = frozenset({"LabelPropagation", "LabelSpreading", "SelfTrainingClassifier"})

FOLD_SPLITTERS = frozenset(
    """KFold StratifiedKFold GroupKFold StratifiedGroupKFold RepeatedKFold RepeatedStratifiedKFold
    LeaveOneOut LeavePOut LeaveOneGroupOut LeavePGroupsOut TimeSeriesSplit
    MultilabelStratifiedKFold""".split()  # noqa: SIM905
)
SHUFFLE_SPLITTERS = frozenset({"ShuffleSplit", "StratifiedShuffleSplit", "GroupShuffleSplit"})
SEARCHES = frozenset(
    """GridSearchCV RandomizedSearchCV HalvingGridSearchCV HalvingRandomSearchCV BayesSearchCV
    OptunaSearchCV""".split()  # noqa: SIM905
)

# Classes that only share a name with those above.
_NAMESAKES: dict[str, Kind | None] = {"feature_engine.PowerTransformer": None}


def kind_of(name: str, package: str = "") -> Kind | None:
    if f"{package}.{name}" in _NAMESAKES:
        return _NAMESAKES[f"{package}.{name}"]
    # Dropping rows at random, or by the user's own rule, does not single out the hard ones.
    cleans = name in UNDERSAMPLERS and name not in ("RandomUnderSampler", "FunctionSampler")
    return Kind.CLEAN if cleans else LEARNING.get(name)


def model_family(name: str) -> Family | None:
    return MODELS.get(name) or ("other" if name.endswith(("Classifier", "Regressor")) else None)
