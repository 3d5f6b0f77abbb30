# Push the image where the cluster can pull it, and name it below. Then:
#   kubectl create secret generic mppd-cluster --from-literal=MPPD_CLUSTER_SECRET=... \
#     --from-literal=AWS_REGION=... --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
#   kubectl create secret generic mppd-control --from-literal=MPPD_STORAGE=s3://bucket/path \
#     --from-literal=MPPD_ADMIN_PASSWORD=... --from-literal=MPPD_SECRETS_KEY=...
#   kubectl apply -f deploy/cluster/kubernetes.yaml
# To resize the warehouse:
#   kubectl scale deployment mppd-compute --replicas 8
# Pods with the label mppd-client=true may connect to the service mppd.
apiVersion: v1
kind: Service
metadata:
  name: mppd
spec:
  selector:
    app.kubernetes.io/name: mppd
    app.kubernetes.io/component: control
  ports:
    - name: sql
      port: 5432
    - name: tds
      port: 1433
    - name: cluster
      port: 5433
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mppd-control
spec:
  replicas: 1 # a second would fence the first
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: mppd
      app.kubernetes.io/component: control
  template:
    metadata:
      labels:
        app.kubernetes.io/name: mppd
        app.kubernetes.io/component: control
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would be MPPD_* variables
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: mppd
          image: mppd
          imagePullPolicy: Never # until the image has a registry's name
          args: [serve]
          envFrom:
            - secretRef:
                name: mppd-cluster
            - secretRef:
                name: mppd-control
          env:
            - name: MPPD_CLUSTER_LISTEN
              value: 0.0.0.0:5433
            - name: MPPD_DISK_CACHE
              value: 20GiB
            - name: MPPD_SPILL_LIMIT
              value: 20GiB
          ports:
            - name: sql
              containerPort: 5432
            - name: tds
              containerPort: 1433
            - name: cluster
              containerPort: 5433
          # There is no liveness probe: a busy node should not be restarted.
          readinessProbe:
            exec:
              command: [/bin/mppd, health]
            periodSeconds: 5
            timeoutSeconds: 8
          resources: # mppd takes half of the memory limit, unless MPPD_MEMORY is set
            requests:
              cpu: "2"
              memory: 8Gi
              ephemeral-storage: 50Gi
            limits:
              memory: 8Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: cache
              mountPath: /data
      volumes:
        - name: cache
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mppd-compute
spec:
  replicas: 2
  strategy:
    rollingUpdate: # a node of another version than control's is refused, so the old ones need not wait for the new
      maxUnavailable: 50%
  selector:
    matchLabels:
      app.kubernetes.io/name: mppd
      app.kubernetes.io/component: compute
  template:
    metadata:
      labels:
        app.kubernetes.io/name: mppd
        app.kubernetes.io/component: compute
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would be MPPD_* variables
      terminationGracePeriodSeconds: 330 # a little more than --drain-time
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: mppd
          image: mppd
          imagePullPolicy: Never # until the image has a registry's name
          args: [compute]
          envFrom:
            - secretRef:
                name: mppd-cluster
          env:
            - name: MPPD_JOIN
              value: mppd:5433
            - name: MPPD_LISTEN
              value: 0.0.0.0:5434
            - name: MPPD_DISK_CACHE
              value: 20GiB
            - name: MPPD_SPILL_LIMIT
              value: 20GiB
          ports:
            - name: node
              containerPort: 5434
          # There is no liveness probe: a busy node should not be restarted.
          readinessProbe:
            exec:
              command: [/bin/mppd, health, --compute]
            periodSeconds: 5
            timeoutSeconds: 8
          resources: # mppd takes half of the memory limit, unless MPPD_MEMORY is set
            requests:
              cpu: "4"
              memory: 16Gi
              ephemeral-storage: 50Gi
            limits:
              memory: 16Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: cache
              mountPath: /data
      volumes:
        - name: cache
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: mppd-compute
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: mppd
      app.kubernetes.io/component: compute
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mppd
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: mppd
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: mppd
      ports:
        - port: 5433
        - port: 5434
    - from:
        - podSelector:
            matchLabels:
              mppd-client: "true"
      ports:
        - port: 5432
        - port: 1433
