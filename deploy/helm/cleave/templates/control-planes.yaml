{{- $labels := include "cleave.labels" (list . "control-plane") -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-control-plane
  labels: {{ $labels }}
spec:
  serviceName: {{ .Release.Name }}-control-plane-pods
  replicas: {{ .Values.controlPlanes.count }}
  podManagementPolicy: Parallel
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      {{- include "cleave.pod" . | nindent 6 }}
      topologySpreadConstraints: {{- include "cleave.spread" (list . "control-plane") | trim | nindent 8 }}
      containers:
        - name: control-plane
          {{- include "cleave.container" . | nindent 10 }}
          command: [/opt/cleave/cleave, control-plane]
          ports:
            - {name: http, containerPort: {{ .Values.controlPlanes.port }}}
          env:
            {{- include "cleave.env" . | nindent 12 }}
            - {name: CLEAVE_DIR, value: /tmp/control-plane}
            - {name: SERVER_PORT, value: {{ .Values.controlPlanes.port | quote }}}
            - {name: CLEAVE_URL, value: "{{ include "cleave.scheme" . }}://$(POD).{{ include "cleave.domain" (list . "control-plane") }}:{{ .Values.controlPlanes.port }}"}
            - {name: SPRING_DATASOURCE_URL, value: {{ required "set database.url to a PostgreSQL database" .Values.database.url | quote }}}
            - {name: SPRING_DATASOURCE_USERNAME, value: {{ .Values.database.user | quote }}}
            - {name: SPRING_DATASOURCE_PASSWORD, valueFrom: {secretKeyRef: {name: {{ .Values.secretName | quote }}, key: database-password}}}
            {{- with .Values.oidc }}{{ if .clientId }}
            - {name: CLEAVE_OIDC_CLIENTID, value: {{ .clientId | quote }}}
            - {name: CLEAVE_OIDC_CLIENTSECRET, valueFrom: {secretKeyRef: {name: {{ $.Values.secretName | quote }}, key: oidc-client-secret, optional: true}}}
            - {name: CLEAVE_OIDC_CONSOLEURL, value: {{ required "set oidc.consoleUrl to where browsers reach the console" .consoleUrl | quote }}}
            - {name: CLEAVE_OIDC_SCOPES, value: {{ join "," .scopes | quote }}}
            {{- end }}{{ end }}
            - {name: JDK_JAVA_OPTIONS, value: -XX:MaxRAMPercentage=50 -Dsun.net.inetaddr.ttl=2 -Dsun.net.inetaddr.negative.ttl=1}
            {{- with .Values.controlPlanes.env }}{{ toYaml . | nindent 12 }}{{ end }}
          resources: {{- toYaml .Values.controlPlanes.resources | nindent 12 }}
          # Only the leader passes the readiness check, but a standby relays to it, and must not hold a rollout up.
          startupProbe:
            {{- include "cleave.probe" (list . "liveness") | nindent 12 }}
            failureThreshold: 60
          livenessProbe:
            {{- include "cleave.probe" (list . "liveness") | nindent 12 }}
            failureThreshold: 12
