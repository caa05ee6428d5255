{{- range $component, $port := dict "node" .Values.nodes.port "control-plane" .Values.controlPlanes.port }}
{{- $labels := include "cleave.labels" (list $ $component) }}
---
# For clients.
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-{{ $component }}
  labels: {{ $labels }}
spec:
  selector: {{ $labels }}
  ports: [{name: http, port: {{ $port }}, targetPort: http}]
---
# Gives each pod a name, by which the others reach it before it is ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-{{ $component }}-pods
  labels: {{ $labels }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{ $labels }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $.Release.Name }}-{{ $component }}
  labels: {{ $labels }}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {{ $labels }}}
{{- end }}
