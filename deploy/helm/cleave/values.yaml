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
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 1Gi}
  env: []
