about: Code that trains or evaluates a model
briefs:
  1: >-
    State each threshold with its metric, such as `accuracy >= 0.9`, and the data that it is measured on.
  2: >-
    Flows follow the data: where it comes from, its schema, and the features made from it. There may be no design
    system.
  4: >-
    Fix the split, the seeds and the baseline to beat. No test data may reach training.
  6: >-
    Write `evaluate.py`, which measures the model and prints its metrics as one line of JSON.
  9: >-
    Watch for drift in the inputs and the predictions, and say what starts retraining.
criteria:
  7:
    - id: G7-ML-001
      description: Measured metrics meet the stated thresholds
      rule: { inspect: metrics }
