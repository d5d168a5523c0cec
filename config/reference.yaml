# The run in results/reference/: sdgnn run reference --configfile config/reference.yaml
# docs/reference.md says where the two PubMed inputs come from.
ratios: [0.15, 0.45, 0.75]
repeats: 3
graphsap:
  depths: [2, 4, 8]
budgets:
  large: {datasets: [pubmed, coauthor_cs], protocols: [ratios], repeats: 2}
  sat: {methods: [sat], repeats: 2}   # quadratic in the nodes
  sat_large: {methods: [sat], datasets: [film, pubmed, coauthor_cs], skip: true}
  sdgnn_deep:
    repeats: 2
    methods: [sdgnn_dbscan_depth3, sdgnn_dgs0_depth3, sdgnn_dgs1_depth3, sdgnn_dgs2_depth3,
              sdgnn_feature_only_depth3, sdgnn_sgcn_depth3,
              sdgnn_dbscan_depth4, sdgnn_dgs0_depth4, sdgnn_dgs1_depth4, sdgnn_dgs2_depth4,
              sdgnn_feature_only_depth4, sdgnn_sgcn_depth4]
figures:
  sdgnn_depth: {depths: [2, 3, 4]}
pubmed:
  files: [data/pubmed/authors-2020]
  mesh: data/pubmed/mesh/mtrees2022.bin.gz
  journals: 4
encoder:
  precision: float32
