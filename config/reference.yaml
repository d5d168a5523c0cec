# The run in results/reference/: sdgnn run reference --configfile config/reference.yaml
# docs/reference.md says where the two PubMed inputs come from.
repeats: 5
graphsap:
  depths: [2, 4, 8]
budgets:   # a later entry overrides an earlier one
  large: {datasets: [pubmed, coauthor_cs], protocols: [ratios], ratios: [0.15, 0.45, 0.75], repeats: 2}
  pubmed_auto:
    datasets: [pubmed]
    methods: [auto, gcn, mlp, majority, sdgnn_dgs0]
    ratios: &all_ratios [0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85]
  sat: {methods: [sat], ratios: [0.15, 0.45, 0.75], repeats: 2}   # quadratic in the nodes
  sat_small:
    methods: [sat]
    datasets: [cora, texas, journal_1, journal_2, journal_3, journal_4]
    ratios: *all_ratios
  sat_large: {methods: [sat], datasets: [film, pubmed, coauthor_cs], skip: true}
  table_2: {protocols: [random_60_20_20, public], repeats: 3}
  cora_splits: {protocols: [random_60_20_20], datasets: [cora], repeats: 5}
  cora_deep: {protocols: [public], datasets: [cora], depths: [2, 4, 8, 16, 32, 64]}
  photo_deep: {protocols: [random_60_20_20], datasets: [amazon_photo], depths: [2, 4, 8, 16]}
  sdgnn_deep:
    ratios: [0.15, 0.45, 0.75]
    repeats: 2
    methods: [
      sdgnn_dbscan_depth3, sdgnn_dbscan_depth4, sdgnn_dbscan_depth5, sdgnn_dbscan_depth6,
      sdgnn_dgs0_depth3, sdgnn_dgs0_depth4, sdgnn_dgs0_depth5, sdgnn_dgs0_depth6,
      sdgnn_dgs1_depth3, sdgnn_dgs1_depth4, sdgnn_dgs1_depth5, sdgnn_dgs1_depth6,
      sdgnn_dgs2_depth3, sdgnn_dgs2_depth4, sdgnn_dgs2_depth5, sdgnn_dgs2_depth6,
      sdgnn_feature_only_depth3, sdgnn_feature_only_depth4, sdgnn_feature_only_depth5,
      sdgnn_feature_only_depth6,
      sdgnn_sgcn_depth3, sdgnn_sgcn_depth4, sdgnn_sgcn_depth5, sdgnn_sgcn_depth6]
pubmed:
  files: [data/pubmed/authors-2020]
  mesh: data/pubmed/mesh/mtrees2022.bin.gz
  journals: 4
encoder:
  precision: float32
