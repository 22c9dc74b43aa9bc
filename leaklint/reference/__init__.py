"""Transformers that show what each step learns in `fit` and applies in `transform`.

They need the `reference` extra. The linter never imports them.
"""

from leaklint.reference.bins import KBinsDiscretizer, MDLDiscretizer
from leaklint.reference.categories import FrequencyEncoder, OneHotEncoder, OrdinalEncoder
from leaklint.reference.counts import CountVectorizer
from leaklint.reference.embedding import EmbeddingEncoder
from leaklint.reference.imputation import KNNImputer, SimpleImputer
from leaklint.reference.labels import LabelEncoder, MultiLabelBinarizer
from leaklint.reference.outliers import IQROutlierDetector, ValueClipper
from leaklint.reference.resampling import SMOTE
from leaklint.reference.scaling import Log1pTransformer, MinMaxScaler, Normalizer, StandardScaler
from leaklint.reference.selection import SelectKBest
from leaklint.reference.target_statistics import (
    MeanTargetEncoder,
    ProbabilityRatioEncoder,
    SmoothedTargetEncoder,
    WeightOfEvidenceEncoder,
)
from leaklint.reference.token_ids import TokenIdVectorizer

__all__ = [
    "SMOTE",
    "CountVectorizer",
    "EmbeddingEncoder",
    "FrequencyEncoder",
    "IQROutlierDetector",
    "KBinsDiscretizer",
    "KNNImputer",
    "LabelEncoder",
    "Log1pTransformer",
    "MDLDiscretizer",
    "MeanTargetEncoder",
    "MinMaxScaler",
    "MultiLabelBinarizer",
    "Normalizer",
    "OneHotEncoder",
    "OrdinalEncoder",
    "ProbabilityRatioEncoder",
    "SelectKBest",
    "SimpleImputer",
    "SmoothedTargetEncoder",
    "StandardScaler",
    "TokenIdVectorizer",
    "ValueClipper",
    "WeightOfEvidenceEncoder",
]
