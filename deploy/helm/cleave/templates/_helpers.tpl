{{- define "cleave.scheme" -}}
{{- if .Values.tlsSecretName }}https{{ else if .Values.trustedNetwork }}http{{ else }}{{ fail "set tlsSecretName, or trustedNetwork=true" }}{{ end }}
{{- end }}

{{/* Takes the root and a component, as does each one that says so. */}}
{{- define "cleave.labels" -}}
{"app.kubernetes.io/name": cleave, "app.kubernetes.io/instance": {{ (first .).Release.Name | quote }}, "app.kubernetes.io/component": {{ last . }}}
{{- end }}

{{/* The domain of a component's pods. Takes the root and a component. */}}
{{- define "cleave.domain" -}}
{{ (first .).Release.Name }}-{{ last . }}-pods.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{- define "cleave.controlPlanes" -}}
{{- range $number := until (int .Values.controlPlanes.count) }}
{{- if $number }},{{ end }}{{ include "cleave.scheme" $ }}://{{ $.Release.Name }}-control-plane-{{ $number }}.{{ include "cleave.domain" (list $ "control-plane") }}:{{ $.Values.controlPlanes.port }}
{{- end }}
{{- end }}

{{- define "cleave.pod" -}}
automountServiceAccountToken: false
# They would set variables that start with CLEAVE_.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
volumes:
  - {name: scratch, emptyDir: {}}
  {{- with .Values.tlsSecretName }}
  - {name: tls, secret: {secretName: {{ . | quote }}, defaultMode: 288}}
  {{- end }}
{{- end }}

{{/* It ends with the mounts, so that a container can add to them. */}}
{{- define "cleave.container" -}}
image: {{ required "set image to one that deploy/Dockerfile has built" .Values.image | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: scratch, mountPath: /tmp}
  {{- if .Values.tlsSecretName }}
  - {name: tls, mountPath: /etc/cleave, readOnly: true}
  {{- end }}
{{- end }}

{{- define "cleave.env" -}}
- {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
- {name: CLEAVE_PASSWORD, valueFrom: {secretKeyRef: {name: {{ .Values.secretName | quote }}, key: password}}}
- {name: CLEAVE_CLUSTER_SECRET, valueFrom: {secretKeyRef: {name: {{ .Values.secretName | quote }}, key: cluster-secret}}}
- {name: SERVER_ADDRESS, value: 0.0.0.0}
{{- with .Values.oidc }}{{ if or .issuer .audience .clientId }}
- {name: CLEAVE_OIDC_ISSUER, value: {{ required "set oidc.issuer to the provider's URL" .issuer | quote }}}
- {name: CLEAVE_OIDC_AUDIENCE, value: {{ .audience | quote }}}
- {name: CLEAVE_OIDC_USERCLAIM, value: {{ .userClaim | quote }}}
- {name: CLEAVE_OIDC_GROUPSCLAIM, value: {{ .groupsClaim | quote }}}
{{- end }}{{ end }}
{{- if .Values.tlsSecretName }}
- {name: SERVER_SSL_BUNDLE, value: cleave}
- {name: SPRING_SSL_BUNDLE_PEM_CLEAVE_KEYSTORE_CERTIFICATE, value: /etc/cleave/tls.crt}
- {name: SPRING_SSL_BUNDLE_PEM_CLEAVE_KEYSTORE_PRIVATEKEY, value: /etc/cleave/tls.key}
- {name: SPRING_SSL_BUNDLE_PEM_CLEAVE_TRUSTSTORE_CERTIFICATE, value: /etc/cleave/ca.crt}
{{- else }}
- {name: CLEAVE_NETWORK_TRUSTED, value: "true"}
{{- end }}
{{- end }}

{{/* Takes the root and the name of a probe. */}}
{{- define "cleave.probe" -}}
httpGet: {path: /actuator/health/{{ last . }}, port: http, scheme: {{ include "cleave.scheme" (first .) | upper }}}
timeoutSeconds: 5
periodSeconds: 5
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "cleave.spread" -}}
{{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
- topologyKey: {{ . }}
  maxSkew: 1
  whenUnsatisfiable: ScheduleAnyway
  labelSelector: {matchLabels: {{ include "cleave.labels" $ }}}
{{- end }}
{{- end }}
