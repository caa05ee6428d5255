apiVersion: v2
name: cleave
description: A search cluster that changes its shape while it serves
version: 0.2.0
# From this release on, a pod carries the zone label of its machine.
kubeVersion: ">=1.35.0-0"
