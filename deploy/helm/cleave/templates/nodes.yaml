{{- $labels := include "cleave.labels" (list . "node") -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-node
  labels: {{ $labels }}
spec:
  serviceName: {{ .Release.Name }}-node-pods
  replicas: {{ .Values.nodes.count }}
  podManagementPolicy: Parallel
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      {{- include "cleave.pod" . | nindent 6 }}
      # The pause below, and then up to 25 s to hand the primaries over.
      terminationGracePeriodSeconds: 50
      topologySpreadConstraints: {{- include "cleave.spread" (list . "node") | trim | nindent 8 }}
      containers:
        - name: node
          {{- include "cleave.container" . | nindent 10 }}
            - {name: data, mountPath: /var/lib/cleave}
          command: [bash, -c, 'CLEAVE_NODE_ZONE=${ZONE:-default} exec /opt/cleave/cleave node']
          ports:
            - {name: http, containerPort: {{ .Values.nodes.port }}}
            - {name: transport, containerPort: {{ .Values.nodes.transportPort }}}
          env:
            {{- include "cleave.env" . | nindent 12 }}
            - {name: ZONE, valueFrom: {fieldRef: {fieldPath: "metadata.labels['topology.kubernetes.io/zone']"}}}
            - {name: CLEAVE_DIR, value: /var/lib/cleave/node}
            - {name: CLEAVE_NODE_NAME, value: $(POD)}
            - {name: CLEAVE_NODE_HOST, value: "$(POD).{{ include "cleave.domain" (list . "node") }}"}
            - {name: SERVER_PORT, value: {{ .Values.nodes.port | quote }}}
            - {name: CLEAVE_NODE_TRANSPORTPORT, value: {{ .Values.nodes.transportPort | quote }}}
            - {name: CLEAVE_CONTROLPLANES, value: {{ include "cleave.controlPlanes" . | quote }}}
            - {name: JDK_JAVA_OPTIONS, value: "-Xms{{ .Values.nodes.heap }} -Xmx{{ .Values.nodes.heap }} -Dsun.net.inetaddr.ttl=2 -Dsun.net.inetaddr.negative.ttl=1"}
            {{- with .Values.nodes.env }}{{ toYaml . | nindent 12 }}{{ end }}
          resources: {{- toYaml .Values.nodes.resources | nindent 12 }}
          # A rolling restart goes on only once this node's copies are in sync again, which may take up to a day.
          startupProbe:
            {{- include "cleave.probe" (list . "startup") | nindent 12 }}
            failureThreshold: 17280
          readinessProbe: {{- include "cleave.probe" (list . "readiness") | nindent 12 }}
          livenessProbe:
            {{- include "cleave.probe" (list . "liveness") | nindent 12 }}
            failureThreshold: 12
          # The Service needs a moment to stop sending clients here.
          lifecycle: {preStop: {sleep: {seconds: 10}}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.nodes.storageClassName }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources: {requests: {storage: {{ .Values.nodes.storage | quote }}}}
