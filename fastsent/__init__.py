"""Fast linear text classification and sentiment analysis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .features.vectorizer import Vectorizer as Vectorizer
    from .language.languages import Language as Language
    from .language.stemmer import Stemmer as Stemmer
    from .language.stemmer import stem as stem
    from .models.classifier import Classifier as Classifier
    from .models.explanation import Explanation as Explanation
    from .models.loading import classify as classify
    from .models.loading import load as load
    from .models.model import Model as Model
    from .models.nbsvm import NBSVM as NBSVM

__version__ = "0.1.0"

# Names load on first use: scoring needs NumPy alone, and scikit-learn takes ten times as long to import.
_HOMES: dict[str, str] = {
    "Classifier": ".models.classifier",
    "Explanation": ".models.explanation",
    "Language": ".language.languages",
    "Model": ".models.model",
    "NBSVM": ".models.nbsvm",
    "Stemmer": ".language.stemmer",
    "Vectorizer": ".features.vectorizer",
    "classify": ".models.loading",
    "load": ".models.loading",
    "stem": ".language.stemmer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fastsent' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
