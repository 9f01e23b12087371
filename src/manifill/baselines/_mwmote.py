"""The majority weighted minority oversampling technique (Barua et al. 2014)."""

from dataclasses import dataclass

from manifill._frames import Table
from manifill.manifolds import Manifold
from manifill.manifolds._weighted_clusters import WeightedClusters
from manifill.samplers import Oversampler


@dataclass(eq=False, repr=False, kw_only=True)
class MWMOTE(Oversampler):
    """Weight rare rows by their closeness to the border, and interpolate within clusters.

    Seeds come from at most 2,000 rare rows. The other parameters, and the attributes, are
    those of every `Oversampler`.

    Parameters
    ----------
    noise_neighbors : int, default=5
        The paper's k1. A rare row with no rare row among this many neighbours is noise.
    border_neighbors : int, default=3
        k2. The border is this many nearest majority rows of each remaining rare row.
    informative_neighbors : int, optional
        k3. Each border row gives weight to this many rare rows; half of them by default.
    closeness_cutoff : float, default=5.0
        Cf, the greatest closeness.
    cluster_width : float, default=3.0
        Cp. Clusters are cut at this many mean nearest-neighbour distances.
    """

    noise_neighbors: int = 5
    border_neighbors: int = 3
    informative_neighbors: int | None = None
    closeness_cutoff: float = 5.0
    cluster_width: float = 3.0

    @property
    def reads_every_row(self) -> bool:
        return True

    def _manifold(self) -> Manifold:
        return WeightedClusters(
            self.noise_neighbors,
            self.border_neighbors,
            self.informative_neighbors,
            self.closeness_cutoff,
            self.cluster_width,
        )

    def _background_size(self, table: Table) -> int:
        # The border needs every row, unless a sparse table would swell into them.
        return max(int(table.n_rows * min(table.row_bytes / table.n_columns, 1)), 256)
