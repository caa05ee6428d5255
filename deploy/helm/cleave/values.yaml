# The image that deploy/Dockerfile builds, with its tag.
image: ""

# A Secret with the keys password, cluster-secret and database-password.
secretName: cleave

database:
  # Such as jdbc:postgresql://postgres.example:5432/cleave
  url: ""
  user: cleave

# A Secret with tls.crt, tls.key and ca.crt. Without one, set trustedNetwork.
tlsSecretName: ""
# Lets passwords and documents cross the pods' network in the clear.
trustedNetwork: false

# Single sign-on and bearer tokens, from an OpenID Connect provider.
oidc:
  # Such as https://login.example/realms/staff
  issuer: ""
  # What a token for the API must be meant for. Empty takes no tokens.
  audience: ""
  userClaim: sub
  groupsClaim: groups
  # The console's client. Its secret is the key oidc-client-secret of the Secret above. Empty offers no single sign-on.
  clientId: ""
  # Where browsers reach the console, such as https://cleave.example
  consoleUrl: ""
  scopes: [profile, email]

nodes:
  count: 3
  port: 9200
  transportPort: 9300
  heap: 2g
  # At least twice the heap, since searches read from the page cache.
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
  storage: 50Gi
  storageClassName: ""
  # More variables, in the form that a container takes.
  env: []

controlPlanes:
  count: 2
  port: 8983
  # Half is heap. The rest has room for the process that loads the console's uploads.
  resources:
    requests: {cpu: 250m, memory: 1536Mi}
    limits: {memory: 1536Mi}
  env: []
