// Optional: makes the platform demand an Entra token, on top of the function key. It is deployed by
// itself (see docs/deploying.md), so that an `azd up` which lacks its parameters cannot turn it off.

@description('Name of the function app.')
param appName string

@description('Client id of the app registration that stands for the gateway.')
param clientId string

@description('Client ids of the applications and managed identities that may call it.')
@minLength(1)
param callers string[]

resource authentication 'Microsoft.Web/sites/config@2023-12-01' = {
  name: '${appName}/authsettingsV2'
  properties: {
    platform: { enabled: true }
    globalValidation: {
      requireAuthentication: true
      unauthenticatedClientAction: 'Return401'
      // Probes and support platforms have no token. A channel checks its platform's own secret.
      excludedPaths: [
        '/api/health'
        '/api/v1/channels/chatwoot'
        '/api/v1/channels/intercom'
        '/api/v1/channels/webhook'
        '/api/v1/channels/zendesk'
      ]
    }
    identityProviders: {
      azureActiveDirectory: {
        enabled: true
        registration: {
          clientId: clientId
          openIdIssuer: '${environment().authentication.loginEndpoint}${tenant().tenantId}/v2.0'
        }
        validation: {
          allowedAudiences: [clientId, 'api://${clientId}']
          // Any application in the tenant can get a token for this audience.
          defaultAuthorizationPolicy: { allowedApplications: callers }
        }
      }
    }
    login: { tokenStore: { enabled: false } }
  }
}
