apiVersion: v2
name: nqueens
description: Counts the solutions of the N-Queens problem, with a coordinator and any number of workers
type: application
version: 0.2.0
appVersion: "0.2.0"
# A Job's success policy.
kubeVersion: ">=1.31.0-0"
