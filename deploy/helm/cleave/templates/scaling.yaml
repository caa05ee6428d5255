{{- /* Before a change, the nodes beyond the new count are drained. After it, they are forgotten. */}}
{{- range $job, $events := dict "drain" "pre-upgrade,pre-rollback" "forget" "post-upgrade,post-rollback" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-{{ $job }}
  labels: {{ include "cleave.labels" (list $ $job) }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    spec:
      {{- include "cleave.pod" $ | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: {{ $job }}
          {{- include "cleave.container" $ | nindent 10 }}
          command:
            - /opt/cleave/cleave
            - drain
            - --from={{ $.Release.Name }}-node-{{ $.Values.nodes.count }}
            - --url={{ include "cleave.controlPlanes" $ }}
            {{- if eq $job "forget" }}
            - --forget
            {{- end }}
            {{- if $.Values.tlsSecretName }}
            - --ca-cert=/etc/cleave/ca.crt
            {{- end }}
          env:
            - {name: CLEAVE_PASSWORD, valueFrom: {secretKeyRef: {name: {{ $.Values.secretName | quote }}, key: password}}}
{{- end }}
