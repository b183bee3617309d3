# Required: an image built from deploy/Dockerfile, with its tag or digest.
image: ""
imagePullSecrets: []

# The name of a Secret of yours with the keys below. Otherwise the chart makes one from these values.
existingSecret: ""
secrets:
  DATABASE_URL: "" # required
  # While sync is enabled, a token or a GitHub App is required.
  GITHUB_TOKEN: ""
  GITHUB_APP_ID: ""
  GITHUB_APP_PRIVATE_KEY: "" # --set-file secrets.GITHUB_APP_PRIVATE_KEY=app.pem
  IXW_ADMIN_TOKEN: ""
  IXW_READ_TOKEN: "" # makes the warehouse private, /metrics included
  IXW_WEBHOOK_SECRET: ""
  IXW_ALERT_WEBHOOK: ""
  IXW_ALERT_SECRET: ""
  IXW_READ_DATABASE_URL: ""

# Other settings, such as IXW_PUBLIC_URL and IXW_ATTACHMENT_DAYS.
env: {}
# More flags for every ixw serve, such as --rate-limit=30000.
extraArgs: []
# The networks of your ingress or proxy. Without them, all its clients share one limit of requests.
trustedProxies: []

api:
  replicas: 2
  resources:
    requests: {cpu: 500m, memory: 512Mi}

# One pod that polls GitHub and takes no traffic.
sync:
  enabled: true
  every: 1m
  # More flags for this pod alone, such as --comment.
  extraArgs: []
  resources:
    requests: {cpu: 250m, memory: 512Mi}

service:
  type: ClusterIP
  port: 80

podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "8080"
nodeSelector: {}
tolerations: []
affinity: {}
