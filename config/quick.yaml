# Every table and figure at a fraction of the cost: snakemake paper --configfile config/quick.yaml
ratios: [0.15, 0.45, 0.75]
repeats: 2
graphsap:
  depths: [2, 4]
budgets:
  quick_sat: {methods: [sat], datasets: [film, pubmed, coauthor_cs], skip: true}   # quadratic
  quick_verdicts:   # three is the least that GraphSAP's claims can be tested on
    {datasets: [cora, citeseer, pubmed], protocols: [public, random_60_20_20], repeats: 3}
figures:
  sdgnn_depth: {depths: [2, 3, 4]}
  gcn_depth: {depths: [2, 4, 8, 16]}
report:
  note: "Quick settings: fewer ratios, repeats and depths than the papers."
