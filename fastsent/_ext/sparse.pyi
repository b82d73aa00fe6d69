from numpy import ndarray

def survey_columns(
    indptr: ndarray, columns: ndarray, counts: ndarray, rows: ndarray, n_columns: int
) -> tuple[ndarray, ndarray, ndarray]: ...
def sum_columns(
    indptr: ndarray,
    columns: ndarray,
    data: ndarray,
    rows: ndarray,
    row_weights: ndarray,
    n_columns: int,
    presence: bool = False,
) -> ndarray: ...
def sum_marked(
    indptr: ndarray, columns: ndarray, counts: ndarray, rows: ndarray, limits: ndarray
) -> ndarray: ...
def drop_columns(indptr: ndarray, columns: ndarray, counts: ndarray, renumbered: ndarray) -> None: ...
def weigh_rows(
    indptr: ndarray,
    columns: ndarray,
    counts: ndarray,
    rows: ndarray,
    renumbered: ndarray | None,
    terms: ndarray | None,
    kind: int,
    normalises: bool,
) -> tuple[tuple[ndarray, ndarray, ndarray], ndarray]: ...
def log_count_ratio(
    inside: ndarray, total: ndarray, p_alpha: float, q_alpha: float, p_norm: float, q_norm: float
) -> ndarray: ...
def scale_columns(
    indptr: ndarray, columns: ndarray, data: ndarray, scale: ndarray
) -> tuple[ndarray, ndarray, ndarray]: ...
def take_rows(
    indptr: ndarray, columns: ndarray, data: ndarray, rows: ndarray, n_columns: int
) -> tuple[tuple[ndarray, ndarray, ndarray], ndarray]: ...
def keep_large(weights: ndarray, limits: ndarray) -> tuple[ndarray, ndarray, ndarray]: ...
