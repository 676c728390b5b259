{{- if not .Values.existingSecret }}
{{- $name := include "nqueens.name" . }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels:
    {{- include "nqueens.labels" . | nindent 4 }}
data:
  # An upgrade keeps the token, or new pods would be refused by the ones that stay.
  token: {{ lookup "v1" "Secret" .Release.Namespace $name | dig "data" "token" (randAlphaNum 32 | b64enc) | quote }}
{{- end }}
