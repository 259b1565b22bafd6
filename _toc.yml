format: jb-book
root: chapters/index
parts:
  - caption: Before you start
    chapters:
      - file: chapters/00_primer
  - caption: "Part I: Foundations"
    chapters:
      - file: chapters/01_iris_mlp
      - file: chapters/02_spiral_two_layer_net
      - file: chapters/03_words_and_cooccurrence
      - file: chapters/04_ppmi_svd
      - file: chapters/05_rnn_cell
  - caption: "Part II: Going deeper"
    chapters:
      - file: chapters/06_debugging
  - caption: "Part III: Make it yours"
    chapters:
      - file: chapters/12_your_own_table
      - file: chapters/13_your_own_text
      - file: chapters/14_porting
  - caption: Reference
    chapters:
      - file: chapters/reference
      - file: chapters/files
      - file: chapters/benchmarks
      - file: chapters/credits
