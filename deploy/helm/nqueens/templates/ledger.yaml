{{- if not .Values.ledger.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "nqueens.name" . }}
  labels:
    {{- include "nqueens.labels" . | nindent 4 }}
  annotations:
    # It may hold thousands of core-hours, so `helm uninstall` leaves it.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.ledger.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.ledger.size | quote }}
{{- end }}
