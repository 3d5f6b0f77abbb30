# Push the image where the cluster can pull it, and name it below. Then:
#   kubectl create secret generic mppd --from-literal=admin-password=...
#   kubectl apply -f deploy/kubernetes.yaml
apiVersion: v1
kind: Service
metadata:
  name: mppd
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: mppd
  ports:
    - name: sql
      port: 5432
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mppd
spec:
  serviceName: mppd
  replicas: 1 # a second would be a separate warehouse
  selector:
    matchLabels:
      app.kubernetes.io/name: mppd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: mppd
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would be MPPD_* variables
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: mppd
          image: mppd
          imagePullPolicy: Never # until the image has a registry's name
          env:
            - name: MPPD_ADMIN_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: mppd
                  key: admin-password
          ports:
            - name: sql
              containerPort: 5432
          # There is no liveness probe: a busy warehouse should not be restarted.
          readinessProbe:
            exec:
              command: [/bin/mppd, health]
            periodSeconds: 5
            timeoutSeconds: 8
          resources: # mppd takes half of the memory limit, unless MPPD_MEMORY is set
            requests:
              cpu: "2"
              memory: 8Gi
            limits:
              memory: 8Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 100Gi
