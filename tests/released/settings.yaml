# Every kind of setting that release 0.1.0 has. All the data that it names is synthetic.
seed: 3
device: cpu
mirror: mirror
ratios: [0.3, 0.6]
repeats: 2
budgets:
  short: {datasets: [karate], methods: [gcn], protocols: [ratios], ratios: [0.5], repeats: 1, depths: [2]}
  no_sat: {methods: [sat], skip: true}

datasets:
  people:
    nodes: inputs/people.csv
    edges: inputs/links.csv
    label: group
    id: name
    ignore: [row]
    exact_labels: true
  notes: {nodes: inputs/people.csv, edges: inputs/links.csv, label: group, id: name, text: [note]}
  columns: {nodes: inputs/people.csv, edges: inputs/links.csv, label: group, id: name, features: [a, b]}

sdgnn: {layers: 2, activation: none, sgcn_steps: 1, eps: 0.2, min_samples: 2}
training: {hidden: 16, dropout: 0.5, lr: 0.02, weight_decay: 0.0005, epochs: 20, patience: 5, monitor: loss}
baselines:
  gcn: {hidden: 8, dropout: 0.1, lr: 0.03, weight_decay: 0.001, epochs: 15, patience: 4, monitor: accuracy}

graphsap:
  depths: [2]
  layer: gcn
  lambda: 0.4
  architectures:
    karate: results/architectures/random_60_20_20/karate/graphsap_depth2/split_0.json
  search: {steps: 5, unrolled: false, alpha_lr: 0.01, alpha_weight_decay: 0.002, hidden: 8, dropout: 0.2,
           lr: 0.01, weight_decay: 0.002}
  training: {hidden: 8, dropout: 0.2, lr: 0.01, weight_decay: 0.002, epochs: 10, patience: 5, monitor: accuracy}

pubmed:
  files: [inputs/papers.parquet]
  query: null
  years: [2020]
  journals: [Synthetic Ecology]
  topics: qualifier
  mesh_tree: null
  mesh_depth: 2
  label: interdisciplinary
  keep_unlabelled: true
  eutils: {url: "http://127.0.0.1:9/", email: null}

encoder: {model: inputs/encoder, precision: float32, cache: results/cache/text, shards: 1}

tables:
  mine:
    kind: ratios
    title: Three methods on {dataset}
    datasets: [people]
    methods: [majority, gcn, sdgnn_dgs0]
    protocols: [ratios]
    metric: macro_f1
    published: null
    questions:
      - {text: "Does the graph help?", methods: [gcn, sdgnn_dgs0], against: [majority], pairing: each}
      - {text: "GCN or SDGNN?", methods: [gcn], against: [sdgnn_dgs0], pairing: pooled, sides: [GCN, SDGNN]}

figures:
  my_depths:
    kind: depth
    title: SDGNN by depth on {dataset}
    datasets: [people]
    methods: [sdgnn_dgs0]
    protocols: [ratios]
    depths: [2, 3]
    question: Does depth matter?
  architecture: {depth: 2}

tsne: {nodes: 100, iterations: 300}
targets:
  user_datasets: ["mine_{dataset}"]
report: {include: [mine], exclude: [seconds], note: Synthetic data.}
