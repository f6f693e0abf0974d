# Hu et al.: each scale alone, their fusion, and fusion of plain Perona-Malik scales as the control.
figures: [rescued]
claims:
  - {says: Fusion beats the original pictures, better: fusion, than: T0}
  - {says: Fusion beats fusion of plain Perona-Malik scales, better: fusion, than: Perona-Malik fusion}
