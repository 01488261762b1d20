name: certificate
runtime: yaml

config:
  certificateArn:
    type: string

resources:
  dns:
    type: pulumi:providers:shared
    defaultProvider: true
    properties:
      owner: ${pulumi.project}/${pulumi.stack} # Public in DNS.

  web:
    type: shared:CertificateValidation
    properties:
      certificateArn: ${certificateArn}

outputs:
  # Pass this on, not id: after a rotation, id still holds the first ARN.
  certificateArn: ${web.certificateArn}
  status: ${web.certificateStatus}
